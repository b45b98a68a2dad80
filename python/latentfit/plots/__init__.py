"""Plots, drawn with matplotlib. Importing this package does not import matplotlib."""
