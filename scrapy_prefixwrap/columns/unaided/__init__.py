"""Choose, cut and name the columns of a sample, without any wanted fields."""
