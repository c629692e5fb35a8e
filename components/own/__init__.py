"""The user's own data: where it is kept, who may reach it, and how it joins the list of datasets."""
