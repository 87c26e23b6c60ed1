"""HTTP for every stage: address rules, robots.txt, politeness and limits behind one client."""
