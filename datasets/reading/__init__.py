"""Users' own tables and models: reading them from files, and making a scenario of them."""
