"""The maths. Nothing here knows of Dash, Plotly or a particular dataset."""
