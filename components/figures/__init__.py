"""A result goes in, a figure comes out. A figure never calls a model."""
