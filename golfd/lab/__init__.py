"""Tools for someone who holds a whole data file. The daemon never imports them."""
