"""Proposers of rules, and the verifier that alone lets them into the store."""
