"""Real-time gait recognition for video clips and IP cameras."""
