/* A Sudoku solver that fills the cells in order.
 *
 *   sudoku FILE      prints the solution, as a [[command]] does
 *   sudoku --serve   answers tourlab's requests, as a [[solver]] does
 */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { CELLS = 81 };

static bool fits(const char *grid, int cell, char digit) {
    int row = cell / 9, column = cell % 9, corner = row / 3 * 27 + column / 3 * 3;
    for (int step = 0; step < 9; step++) {
        if (grid[row * 9 + step] == digit || grid[step * 9 + column] == digit ||
            grid[corner + step / 3 * 9 + step % 3] == digit)
            return false;
    }
    return true;
}

static bool fill(char *grid, int cell) {
    while (cell < CELLS && grid[cell] != '.')
        cell++;
    if (cell == CELLS)
        return true;
    for (char digit = '1'; digit <= '9'; digit++) {
        if (fits(grid, cell, digit)) {
            grid[cell] = digit;
            if (fill(grid, cell + 1))
                return true;
        }
    }
    grid[cell] = '.';
    return false;
}

static bool read_grid(const char *path, char *grid) {
    FILE *file = fopen(path, "r");
    int cells = 0;
    while (file && cells < CELLS && fscanf(file, " %c", &grid[cells]) == 1)
        cells++;
    if (file)
        fclose(file);
    return cells == CELLS;
}

static long long now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* A real program would use a JSON library. This one takes no path with a quote or a backslash. */
static void serve(void) {
    char request[8192], path[4096], grid[CELLS + 1] = {0};
    while (fgets(request, sizeof request, stdin)) {
        const char *field = strstr(request, "\"input\":\"");
        if (!field || sscanf(field, "\"input\":\"%4095[^\"]", path) != 1 || !read_grid(path, grid)) {
            puts("{\"status\":\"error\",\"reason\":\"it cannot read its input\"}");
        } else {
            long long began_ns = now_ns();
            const char *output = fill(grid, 0) ? grid : "no solution";
            long long time_ns = now_ns() - began_ns;
            printf("{\"status\":\"solved\",\"output\":\"%s\",\"time_ns\":%lld}\n", output, time_ns);
        }
        fflush(stdout);
    }
}

int main(int argc, char **argv) {
    char grid[CELLS + 1] = {0};
    if (argc == 2 && strcmp(argv[1], "--serve") == 0) {
        serve();
    } else if (argc == 2 && read_grid(argv[1], grid)) {
        puts(fill(grid, 0) ? grid : "no solution");
    } else {
        fputs("usage: sudoku FILE|--serve\n", stderr);
        return 2;
    }
    return 0;
}
