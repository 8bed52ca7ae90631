"""Hosted mode: accounts, keys, credits, receipts and payment. Loaded only when it is on."""
