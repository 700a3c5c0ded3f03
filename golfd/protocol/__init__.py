"""What peers say to each other. Bytes and time go in and datagrams come out: no I/O."""
