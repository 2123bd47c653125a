static uint alone(uint x) { return popcount(x); }
