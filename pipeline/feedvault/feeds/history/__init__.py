"""Where a feed's past is kept, one file a source. Nothing here makes a request."""
