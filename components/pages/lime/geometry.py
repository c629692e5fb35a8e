from ...figures.lime_plane import Plane as Plane
