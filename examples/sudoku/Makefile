sudoku: sudoku.c
	$(CC) -O2 -g -Wall -Wextra -o $@ $<
