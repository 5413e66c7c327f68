"""The parts of match.py."""
