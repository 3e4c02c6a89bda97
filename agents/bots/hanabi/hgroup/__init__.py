"""The beginner conventions of the H-Group: how hints are read, weighed and acted on."""
