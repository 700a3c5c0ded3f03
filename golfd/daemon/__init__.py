"""One real peer: its sockets, files, signals and HTTP API."""
