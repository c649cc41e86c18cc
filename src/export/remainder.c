/* What is too small for stacks of its own is followed through the network without making frames. It
 * remembers only its anchor: the last frame that it had. */
#include "export/unfold.h"

#include <sys/param.h>

enum {
    /* Past this many drops for each arc, drops that meet forget their anchors. */
    DROPS_PER_ARC = 32,
    /* A frame with this part of the total keeps all of its cost. */
    LANDMARK_PART = 50,
};

struct drop {
    uint64_t cost;
    uint32_t anchor;
    /* No frame is missing between the anchor and here. */
    bool adjacent;
};

typedef VEC(struct drop) drops;

struct leaf {
    struct drop drop;
    uint32_t function;
};

typedef VEC(struct leaf) leaves;

static void join_drops(const branches *tree, struct drop *into, struct drop drop)
{
    into->adjacent &= drop.adjacent && drop.anchor == into->anchor;
    while (into->anchor != drop.anchor) {
        uint32_t *later = into->anchor > drop.anchor ? &into->anchor : &drop.anchor;
        *later = tree->items[*later].parent;
    }
    into->cost += drop.cost;
}

/* `places` is scratch, with an entry for each frame. */
static void join_by_anchor(const branches *tree, drops *list, uint32_t *places)
{
    uint32_t kept = 0;
    vec_each(drop, list) {
        uint32_t *place = &places[drop->anchor];
        if (*place < kept && list->items[*place].anchor == drop->anchor)
            join_drops(tree, &list->items[*place], *drop);
        else
            list->items[ *place = kept++] = *drop;
    }
    list->count = kept;
}

/* Takes up to *wanted from the last drop. Whole drops keep the number of stacks low. */
static struct drop take_drop(drops *list, uint64_t *wanted)
{
    struct drop *last = &list->items[list->count - 1], taken = *last;
    taken.cost = MIN(last->cost, *wanted);
    *wanted -= taken.cost;
    last->cost -= taken.cost;
    list->count -= !last->cost;
    return taken;
}

static void drain_node(const struct unfolding *job, uint32_t index, drops *waiting, leaves *found)
{
    struct network_node *node = &job->network->nodes[index];
    drops *here = &waiting[index];
    for (uint32_t i = node->first; i < node->end; i++) {
        for (struct network_arc *arc = &job->network->arcs[i]; arc->cost && here->count;) {
            struct drop drop = take_drop(here, &arc->cost);
            drop.adjacent = false;
            vec_push(&waiting[arc->callee], drop);
        }
    }
    vec_each(drop, here)
        vec_push(found, (struct leaf){*drop, job->functions[index]});
    vec_free(here);
}

static leaves find_leaves(const struct unfolding *job, const parcels *rest)
{
    const struct network *network = job->network;
    autofree drops *waiting = xcalloc(network->node_count, sizeof *waiting);
    autofree uint32_t *places = xcalloc(job->tree->count, sizeof *places);
    vec_each(parcel, rest)
        vec_push(&waiting[parcel->node], (struct drop){parcel->cost, parcel->caller_frame, true});
    leaves found = {0};
    size_t allowed = DROPS_PER_ARC * (network->arc_count + rest->count), seen = 0;
    for (size_t i = network->node_count; i-- > 0;) {
        drops *here = &waiting[network->order[i]];
        join_by_anchor(job->tree, here, places);
        for (seen += here->count; seen > allowed && here->count > 1; here->count--)
            join_drops(job->tree, &here->items[0], here->items[here->count - 1]);
        drain_node(job, network->order[i], waiting, &found);
    }
    return found;
}

static int bit_length(uint64_t cost)
{
    return 64 - __builtin_clzll(cost);
}

/* At most `count` of the leaves have a cost of more bits than this. */
static int bits_of_small(const leaves *list, size_t count)
{
    size_t with_length[65] = {0};
    vec_each(leaf, list)
        with_length[bit_length(leaf->drop.cost)]++;
    int bits = 64;
    for (size_t kept = 0; bits && (kept += with_length[bits]) <= count;)
        bits--;
    return bits;
}

static void place_leaf(const struct unfolding *job, struct leaf leaf, bool named)
{
    uint32_t frame = leaf.drop.anchor;
    if (!leaf.drop.adjacent || !named)
        frame = add_branch(job->tree, frame, GAP);
    if (named)
        frame = add_branch(job->tree, frame, leaf.function);
    job->tree->items[frame].self += leaf.drop.cost;
    job->tree->items[frame].estimated = true;
}

/* For each frame, the nearest one at or above it whose cost reaches `part` of the total. */
static uint32_t *find_landmarks(const branches *tree, const leaves *found, uint64_t part)
{
    autofree uint64_t *costs = xcalloc(tree->count, sizeof *costs);
    vec_each(leaf, found)
        costs[leaf->drop.anchor] += leaf->drop.cost;
    for (size_t frame = tree->count - 1; frame > ROOT_FRAME; frame--) {
        costs[frame] += tree->items[frame].self;
        costs[tree->items[frame].parent] += costs[frame];
    }
    uint32_t *landmarks = xcalloc(tree->count, sizeof *landmarks);
    for (uint32_t frame = ROOT_FRAME + 1; frame < tree->count; frame++)
        landmarks[frame] =
            costs[frame] > costs[ROOT_FRAME] / part ? frame : landmarks[tree->items[frame].parent];
    return landmarks;
}

/* Joins the leaves of one function and landmark, under the frame that they all come from. The
 * `spared` costliest are left as they are. */
static void pool_leaves(const branches *tree, leaves *list, uint64_t part, size_t spared)
{
    autofree uint32_t *landmarks = find_landmarks(tree, list, part);
    autorows struct rows pools = ROWS(uint32_t[2], 1);
    int small = bits_of_small(list, spared);
    size_t kept = 0;
    vec_each(leaf, list) {
        if (bit_length(leaf->drop.cost) <= small) {
            uint32_t row =
                rows_put(&pools, (uint32_t[]){leaf->function, landmarks[leaf->drop.anchor]});
            uint64_t *place = rows_values(&pools, row);
            if (*place) {
                join_drops(tree, &list->items[*place - 1].drop, leaf->drop);
                continue;
            }
            *place = kept + 1;
        }
        list->items[kept++] = *leaf;
    }
    list->count = kept;
}

void place_in_functions(const struct unfolding *job, const parcels *rest)
{
    leaves found = find_leaves(job, rest);
    size_t spared = job->budget / 4;
    pool_leaves(job->tree, &found, LANDMARK_PART, spared);
    for (uint64_t part = LANDMARK_PART / 4; part && found.count > NAMED_LEAVES_MAX; part /= 3)
        pool_leaves(job->tree, &found, part, part > 1 ? spared : 0);
    int small = bits_of_small(&found, NAMED_LEAVES_MAX);
    vec_each(leaf, &found)
        place_leaf(job, *leaf, bit_length(leaf->drop.cost) > small);
    vec_free(&found);
}
