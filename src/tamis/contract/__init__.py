"""What clients and the service share: requests, replies, errors and limits."""
