struct account { float balance; int branch; char holder[56]; };
struct tagged { double number; int tag; };
void report(float);

void one_member(struct account *book, int n, float rate) {
    for (int i = 0; i < n; i++)
        book[i].balance *= rate; // want: array-of-structs "4 of the 64 bytes of each `struct account` in `book`"
}

void whole(struct account *restrict to, const struct account *from, int n) {
    for (int i = 0; i < n; i++)
        to[i] = from[i];
}

void small(struct tagged *values, int n) {
    for (int i = 0; i < n; i++)
        values[i].tag = 0;
}

void the_call_costs_more(const struct account *book, int n) {
    for (int i = 0; i < n; i++)
        report(book[i].balance);
}

void stays_in_the_cache(struct account *book) {
    for (int i = 0; i < 20; i++)
        book[i].balance = 0;
}

void two_arrays_of_one_struct(struct account *restrict to, const struct account *restrict from, int n) {
    for (int i = 0; i < n; i++) {
        float balance = from[i].balance; // want: array-of-structs
        to[i].balance = balance;
    }
}

struct component { int precision; char rest[60]; };

void one_for_each_colour(struct component *components, int numcomps) {
    for (int i = 0; i < numcomps; i++)
        components[i].precision = 8;
}

struct layer { float *pixels; long width, height, depth; };

void through_handles(float *restrict out, const struct layer *layers, int n, int at) {
    for (int i = 0; i < n; i++)
        out[i] = layers[i].pixels[at];
}
