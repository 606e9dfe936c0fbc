"""The two populations of training walkers. In a walker's own axes, x is forward, y up and z to their right."""
