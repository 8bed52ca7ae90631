"""Payment by Stripe."""
