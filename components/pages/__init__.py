"""One module or folder for each route."""
