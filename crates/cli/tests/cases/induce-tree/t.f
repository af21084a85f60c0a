fare(1, 10). fare(2, 10). fare(3, 10). fare(4, 10).
fare(5, 20). fare(6, 20). fare(7, 20). fare(8, 20).
