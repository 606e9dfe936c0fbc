"""Long measurements, and the data sets that they and the tests share."""
