"""The wrap stage, the wrappers that an archive keeps, and the tables of its articles."""
