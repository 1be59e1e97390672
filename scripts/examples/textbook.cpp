// An exec: solver in C++: the textbook depth-first search, node for node as `naive`.
//
//   tourlab solve --board 6 --solver exec:scripts/examples/run-cpp

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

struct Square {
    int x, y;
};

// In ascending order of the target's index.
constexpr Square moves[] = {{-1, -2}, {1, -2}, {-2, -1}, {2, -1}, {-2, 1}, {2, 1}, {-1, 2}, {1, 2}};
constexpr std::uint64_t nodes_between_clock_reads = 4096;
// The search recurses once for each square, on the ordinary stack.
constexpr long most_squares = 128 * 128;

// The words of a field's value. A request is flat and its strings are plain, so this does in
// place of a JSON library.
std::vector<std::string> field(const std::string& request, const std::string& key) {
    const auto found = request.find('"' + key + '"');
    if (found == std::string::npos) return {};
    const auto from = request.find_first_not_of(": ", found + key.size() + 2);
    auto value = request.substr(from, request.find_first_of(request[from] == '[' ? "]" : ",}", from) - from);
    for (char& c : value)
        if (c == '[' || c == '"' || c == ',') c = ' ';
    std::istringstream stream(value);
    std::vector<std::string> words;
    for (std::string word; stream >> word;)
        if (word != "null") words.push_back(word);
    return words;
}

Square parse_square(const std::string& name) {
    const auto digits = name.find_first_of("0123456789");
    int file = 0;
    for (char letter : name.substr(0, digits)) file = file * 26 + letter - 'a' + 1;
    return {file - 1, std::stoi(name.substr(digits)) - 1};
}

std::string name_square(Square square) {
    std::string letters;
    for (int file = square.x + 1; file > 0; file = (file - 1) / 26)
        letters.insert(letters.begin(), static_cast<char>('a' + (file - 1) % 26));
    return letters + std::to_string(square.y + 1);
}

enum class Result { exhausted, found, out_of_budget };

struct Search {
    int width = 0, height = 0;
    bool closed = false;
    std::size_t squares = 0;
    std::uint64_t nodes = 0, max_nodes = UINT64_MAX;
    Clock::time_point deadline = Clock::time_point::max();
    std::vector<std::vector<char>> visited;
    std::vector<Square> path, longest;

    Result visit(Square at) {
        if (nodes >= max_nodes || (nodes % nodes_between_clock_reads == 0 && Clock::now() > deadline))
            return Result::out_of_budget;
        ++nodes;
        visited[at.y][at.x] = true;
        path.push_back(at);
        if (path.size() > longest.size()) longest = path;
        if (path.size() == squares && (!closed || std::abs((at.x - path[0].x) * (at.y - path[0].y)) == 2))
            return Result::found;
        for (const Square move : moves) {
            const Square to{at.x + move.x, at.y + move.y};
            if (to.x < 0 || to.x >= width || to.y < 0 || to.y >= height || visited[to.y][to.x]) continue;
            if (const Result result = visit(to); result != Result::exhausted) return result;
        }
        path.pop_back();
        visited[at.y][at.x] = false;
        return Result::exhausted;
    }
};

void answer(const std::string& request) {
    const auto first = [&](const char* key) { return field(request, key).at(0); };
    if (first("problem") != "tour" || std::stol(first("width")) * std::stol(first("height")) > most_squares) {
        std::cout << R"({"status":"unsupported"})" << std::endl;
        return;
    }
    Search search;
    search.width = std::stoi(first("width"));
    search.height = std::stoi(first("height"));
    search.closed = first("closed") == "true";
    for (const auto& most : field(request, "max_nodes")) search.max_nodes = std::stoull(most);
    const auto timeout_ms = field(request, "timeout_ms"), blocked = field(request, "blocked");
    const Square start = parse_square(first("start"));

    const auto began = Clock::now();
    for (const auto& ms : timeout_ms) search.deadline = began + std::chrono::milliseconds(std::stoll(ms));
    search.visited.assign(search.height, std::vector<char>(search.width));
    for (const auto& name : blocked) search.visited[parse_square(name).y][parse_square(name).x] = true;
    search.squares = search.width * search.height - blocked.size();
    const Result result = search.visit(start);
    const std::chrono::nanoseconds time = Clock::now() - began;

    const char* statuses[] = {R"("no-tour","reason":"exhaustive search")", R"("tour")", R"("gave-up")"};
    std::cout << R"({"status":)" << statuses[static_cast<int>(result)] << R"(,"path":[)";
    const char* separator = "";
    for (const Square square : result == Result::out_of_budget ? search.longest : search.path) {
        std::cout << separator << '"' << name_square(square) << '"';
        separator = ",";
    }
    std::cout << R"(],"nodes":)" << search.nodes << R"(,"time_ns":)" << time.count() << '}' << std::endl;
}

}  // namespace

int main() {
    for (std::string request; std::getline(std::cin, request);) answer(request);
}
