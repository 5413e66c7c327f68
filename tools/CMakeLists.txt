# Installs rookery-annotate. The script looks for its modules in ../share/rookery.
include(GNUInstallDirs)
cmake_path(SET modules NORMALIZE "${CMAKE_INSTALL_BINDIR}/../share/rookery")

install(PROGRAMS annotate.py DESTINATION ${CMAKE_INSTALL_BINDIR} RENAME rookery-annotate)
install(DIRECTORY rookery DESTINATION ${modules} PATTERN __pycache__ EXCLUDE)
