% café
word( /* é */ 'ï¿½').
