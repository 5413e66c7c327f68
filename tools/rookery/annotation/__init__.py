"""The parts of rookery-annotate."""
