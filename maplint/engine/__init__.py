"""Runs the analysis and the rules over many files, and turns what they give into one answer."""
