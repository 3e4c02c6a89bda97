// A Hanabi bot. With a life to spare, it plays a card that a hint has touched. Or else it hints a
// rank of which the next player has one card alone, if that fits; or discards; or hints anything.
//     g++ -O2 -o bot bot.cpp && hanalab eval program:./bot
// To need no library, it finds keys by searching the text. A larger bot should parse the JSON.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <map>
#include <string>
using std::string;

// The place just after the next "key": at or beyond `from`, and the number that starts there.
size_t after(const string &line, const string &key, size_t from = 0) {
    return line.find('"' + key + "\":", from) + key.size() + 3;
}
int number(const string &line, const string &key, size_t from = 0) {
    return std::atoi(&line[after(line, key, from)]);
}
int action_named(const string &line, const string &name) {
    return std::count(&line[after(line, "actions")], &line[line.find(name)], ',');
}

struct Table { int players, first_play, first_rank_hint; };

int choose(const string &line, const Table &table) {
    int me = number(line, "to_move"), seat = 0, slot = 0, held[6] = {}, fits[6] = {};
    size_t fireworks = after(line, "fireworks") + 1;  // One digit and a comma for each suit.
    for (size_t at = after(line, "hands"); line[at] != '}'; at++) {
        if (line[at] == ']') seat++, slot = 0;
        if (line[at] != '{') continue;
        bool touched = line[after(line, "touched", at)] == 't';
        if (seat == me && touched && number(line, "lives") > 1) return table.first_play + slot;
        if (seat == (me + 1) % table.players) {
            int suit = number(line, "suit", at), rank = number(line, "rank", at);
            held[rank]++, fits[rank] = line[fireworks + 2 * suit] - '0' == rank - 1;
        }
        at = line.find('}', at), slot++;
    }
    for (int rank = 1; rank <= 5 && number(line, "hint_tokens"); rank++)
        if (held[rank] == 1 && fits[rank]) return table.first_rank_hint + rank - 1;
    size_t legal = after(line, "legal_actions") + 1;
    return line[legal] == '0' ? 0 : std::atoi(&line[line.rfind(',', line.find(']', legal)) + 1]);
}

int main() {
    std::ios::sync_with_stdio(false);
    std::map<int, Table> tables;  // By id, since the messages of many games are interleaved.
    for (string line; std::getline(std::cin, line);) {
        auto is = [&](string type) { return line.find("\"type\":\"" + type) != string::npos; };
        int id = number(line, "id");
        if (is("start"))
            tables[id] = {number(line, "players"), action_named(line, "play slot 0"),
                          action_named(line, "hint rank 1")};
        if (is("act")) std::printf("{\"action\": %d}\n", choose(line, tables[id]));
        if (is("end")) tables.erase(id);
        std::fflush(stdout);
    }
}
