"""Files in, data sets out."""
