"""Results as pages and spreadsheets, in which names stay text whatever they hold."""
