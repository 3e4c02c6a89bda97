"""`program:COMMAND`: an agent in any language, over JSON lines on its standard streams."""
