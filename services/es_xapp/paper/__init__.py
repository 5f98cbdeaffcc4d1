"""Training and reproduction of "Energy Saving in 6G O-RAN Using DQN-based xApp". Equations are numbered as there."""
