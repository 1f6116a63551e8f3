"""What the platform and the workers share: job messages, limits, bot packages and runtime declarations."""
