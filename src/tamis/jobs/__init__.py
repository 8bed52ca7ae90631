"""Work that outlives a request: maps, crawls, batches, watches and their webhooks."""
