"""Networks and their training. Only training needs torch; `networks` and `trained` do not."""
