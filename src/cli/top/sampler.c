#include "cli/top/sampler.h"

#include "base/file.h"
#include "control/agent.h"
#include "control/call.h"
#include "control/request.h"
#include "store/ledger.h"

#include <errno.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

#define SCAN_PERIOD MILLISECONDS(100)
#define STATE_PERIOD MILLISECONDS(500)
#define FADE_PERIOD MILLISECONDS(250)
#define CENSUS_PERIOD SECONDS(1)
/* A foreign process shows one stack at a time, so it takes many to see the calls that matter. */
#define STACK_PERIOD MILLISECONDS(100)
/* After a census that needed ptrace, which can interrupt a system call; or that failed. */
#define CENSUS_RESPITE SECONDS(10)
#define CENSUS_PATIENCE SECONDS(3)

/* Scans and censuses each take at most this fraction of the time. */
enum {
    DUTY_DIVISOR = 25
};

static nanos next_turn(nanos began, nanos period)
{
    return deadline_in(MAX(period, (clock_now() - began) * DUTY_DIVISOR));
}

static void let_go(struct subject *subject)
{
    close_indirect(&subject->fd);
    buffer_free(&subject->received);
    entries_clear(&subject->entries);
    vec_free(&subject->map);
    subject->counted = false;
}

static void retire_ended(struct sampler *sampler)
{
    for (size_t i = sampler->present.count; i-- > 0;) {
        struct subject *subject = &sampler->present.items[i];
        if (!subject->ended)
            continue;
        let_go(subject);
        if (subject->ticks + subject->blocked)
            vec_push(&sampler->departed, *subject);
        else
            target_free(&subject->target);
        vec_remove(&sampler->present, i);
    }
}

static struct subject *find_subject(struct sampler *sampler, pid_t pid)
{
    vec_each(subject, &sampler->present)
        if (target_pid(&subject->target) == pid)
            return subject;
    return NULL;
}

static void scan(struct sampler *sampler)
{
    nanos began = clock_now();
    vec_each(subject, &sampler->present)
        subject->ended |= !process_alive(subject->target.process.identity);
    retire_ended(sampler);
    targets members = {0};
    selection_members(&sampler->selection, &members);
    vec_each(member, &members) {
        struct subject *known = find_subject(sampler, target_pid(member));
        if (known) {
            target_free(&known->target);
            known->target = *member;
        } else {
            vec_push(&sampler->present, (struct subject){.target = *member, .fd = -1});
        }
    }
    vec_free(&members);
    sampler->scan_due = next_turn(began, SCAN_PERIOD);
}

static bool is_counting_run(const struct subject *subject)
{
    return subject->target.spool && subject->instrumentation == INSTRUMENTATION_ON;
}

/* A run's state is in its ledger. A foreign process must be asked even for that. */
static bool has_censuses(const struct sampler *sampler, const struct subject *subject)
{
    return sampler->with_entries && target_has_server(&subject->target) &&
           (!subject->target.spool || (sampler->live && is_counting_run(subject)));
}

static void take_failure(struct sampler *sampler, struct subject *subject,
                         const struct error *error)
{
    if (error->status == STATUS_NO_TARGET || !process_alive(subject->target.process.identity)) {
        subject->ended = true;
    } else if (subject->in_census) {
        sampler->census_failure = *error;
        subject->census_due = deadline_in(CENSUS_RESPITE);
    } else {
        subject->refused = true;
        if (!sampler->refusal.status)
            sampler->refusal = *error;
    }
}

static void ask(struct sampler *sampler, struct subject *subject, bool census)
{
    autojson json_t *request = request_new(census ? "census" : "sample");
    subject->in_census = census;
    subject->asked_at = clock_now();
    if (!census && subject->asked_at >= subject->state_due) {
        member_set_flag(request, "state", true);
        subject->state_due = subject->asked_at + STATE_PERIOD;
    }
    /* Between censuses the connection stays, since its end would freeze the target. */
    member_set_flag(request, "passive", !census && !subject->census_due);
    struct error error;
    nanos patience = MIN(sampler->timeout, CENSUS_PATIENCE);
    subject->fd = call_send(&subject->target, request, deadline_in(patience), &error);
    if (subject->fd < 0)
        take_failure(sampler, subject, &error);
}

static void take_state(struct sampler *sampler, struct subject *subject, const json_t *reply)
{
    const json_t *on = json_object_get(reply, "instrumentation");
    const json_t *pieces = json_object_get(reply, "pieces");
    if (!on)
        return;
    subject->instrumentation = json_is_true(on) ? INSTRUMENTATION_ON : INSTRUMENTATION_OFF;
    subject->paused = json_is_false(json_object_get(reply, "collecting"));
    subject->counted &= json_is_true(on);
    if (subject->counted && pieces)
        subject->counted = entries_from_pieces(&subject->entries, &sampler->locator, pieces);
    else if (subject->counted && json_object_get(reply, "threads"))
        entries_from_stacks(&subject->entries, &sampler->locator, reply);
    if (!has_censuses(sampler, subject))
        subject->census_due = 0;
}

static void take_census(struct sampler *sampler, struct subject *subject, const json_t *reply)
{
    subject->counted = true;
    sampler->census_failure.status = 0;
    take_state(sampler, subject, reply);
    nanos period = json_get_flag(reply, "woken")                ? CENSUS_RESPITE
                   : subject->counted && !subject->target.spool ? STACK_PERIOD
                                                                : CENSUS_PERIOD;
    subject->census_due = next_turn(subject->asked_at, period);
}

static uint64_t *counters_at(struct sampler *sampler, struct subject *subject,
                             const json_t *address)
{
    struct spot spot = locate(&sampler->locator, target_pid(&subject->target), &subject->map,
                              (uint64_t)json_integer_value(address));
    return rows_values(&sampler->tally, rows_put(&sampler->tally, &spot));
}

static void take_sample(struct sampler *sampler, struct subject *subject, const json_t *reply)
{
    /* After an exec the map is wrong, and in time a library may take the place of another. */
    json_int_t memory = json_get_integer(reply, "memory");
    if (memory != subject->memory)
        vec_free(&subject->map);
    else if (subject->state_due == subject->asked_at + STATE_PERIOD)
        locator_read_map(&sampler->locator, target_pid(&subject->target), &subject->map);
    subject->memory = memory;

    json_t *running = json_object_get(reply, "running"), *address;
    json_t *blocked = json_object_get(reply, "blocked");
    size_t index;
    json_array_foreach(blocked, index, address)
        counters_at(sampler, subject, address)[TALLY_BLOCKED]++;
    subject->blocked += !running && json_array_size(blocked) && !json_get_flag(reply, "held");
    take_state(sampler, subject, reply);
    if (!running)
        return;
    uint64_t *counters = counters_at(sampler, subject, running);
    counters[TALLY_TICKS]++;
    counters[TALLY_RECENT] += RECENT_TICK;
    subject->ticks++;
    /* Only a process that is running answers without being woken. */
    if (deadline_passed(subject->census_due) && has_censuses(sampler, subject))
        ask(sampler, subject, true);
}

static void receive(struct sampler *sampler, struct subject *subject)
{
    char chunk[4096];
    ssize_t length = read(subject->fd, chunk, sizeof chunk);
    if (length > 0)
        buffer_add(&subject->received, chunk, (size_t)length);
    if (length > 0 || (length < 0 && errno == EAGAIN))
        return;
    close_indirect(&subject->fd);
    const char *text = buffer_text(&subject->received);
    autojson json_t *reply = json_loads(text + (*text == AGENT_BEGINS), 0, NULL);
    buffer_clear(&subject->received);
    autofree char *complaint = json_to_bytes(json_object_get(reply, "error"));
    struct error error;
    if (complaint) {
        error_set(&error, (int)json_get_integer(reply, "status"), "%s", complaint);
        take_failure(sampler, subject, &error);
    } else if (!reply) {
        /* The agent has gone. The next tick starts another, unless the process has gone too. */
        subject->ended = !process_alive(subject->target.process.identity);
    } else if (subject->in_census) {
        take_census(sampler, subject, reply);
    } else {
        take_sample(sampler, subject, reply);
    }
}

/* Waits once. True when `input` has news. */
static bool listen_to_agents(struct sampler *sampler, nanos until, int input)
{
    size_t count = sampler->present.count;
    autofree struct pollfd *fds = xcalloc(count + 1, sizeof *fds);
    for (size_t i = 0; i <= count; i++)
        fds[i] = (struct pollfd){i < count ? sampler->present.items[i].fd : input, POLLIN, 0};
    poll_until(fds, (unsigned)count + 1, until);
    for (size_t i = 0; i < count; i++)
        if (fds[i].revents)
            receive(sampler, &sampler->present.items[i]);
    return fds[count].revents;
}

static bool is_free(const struct subject *subject)
{
    return subject->fd < 0 && !subject->ended && !subject->refused;
}

static void tick(struct sampler *sampler)
{
    bool asked = false;
    vec_each(subject, &sampler->present) {
        asked |= is_free(subject);
        if (is_free(subject))
            ask(sampler, subject, false);
    }
    sampler->rounds += asked;
    sampler->sampled_until = clock_now();
    /* A tick falls at a random point of its slot, or it could keep step with a program's timer. */
    sampler->slot = MAX(sampler->slot + sampler->interval, clock_now());
    sampler->tick_due =
        sampler->slot + (nanos)(random_u64() % (uint64_t)(sampler->interval * 3 / 4));
}

/* Recent ticks lose half their weight in a second. */
static void fade(struct sampler *sampler)
{
    for (size_t row = 0; row < sampler->tally.count; row++) {
        uint64_t *recent = &rows_values(&sampler->tally, row)[TALLY_RECENT];
        *recent = *recent * 84 / 100;
    }
    sampler->fade_due = deadline_in(MAX(FADE_PERIOD, sampler->interval));
}

static bool has_work(const struct sampler *sampler)
{
    vec_each(subject, &sampler->present)
        if (!subject->refused)
            return true;
    return false;
}

void sampler_start(struct sampler *sampler)
{
    sampler->tally = ROWS(struct spot, TALLY_COUNTERS);
    scan(sampler);
    sampler->began = sampler->sampled_until = sampler->slot = clock_now();
}

bool sampler_run(struct sampler *sampler, nanos until, int input)
{
    while (has_work(sampler) && !deadline_passed(until) && !*sampler->interrupted) {
        if (deadline_passed(sampler->tick_due))
            tick(sampler);
        if (deadline_passed(sampler->fade_due))
            fade(sampler);
        if (listen_to_agents(sampler, MIN(until, MIN(sampler->tick_due, sampler->scan_due)), input))
            break;
        if (deadline_passed(sampler->scan_due))
            scan(sampler);
    }
    return has_work(sampler);
}

static void await_replies(struct sampler *sampler)
{
    nanos deadline = deadline_in(sampler->timeout);
    vec_each(subject, &sampler->present)
        while (subject->fd >= 0 && !deadline_passed(deadline))
            listen_to_agents(sampler, deadline, -1);
}

void sampler_finish(struct sampler *sampler)
{
    await_replies(sampler);
    vec_each(subject, &sampler->present) {
        subject->state_due = 0;
        if (is_free(subject))
            ask(sampler, subject, false);
    }
    sampler->rounds++;
    await_replies(sampler);
    vec_each(subject, &sampler->present)
        if (sampler->with_entries && is_free(subject) && is_counting_run(subject) && subject->ticks)
            ask(sampler, subject, true);
    await_replies(sampler);
}

void sampler_hear(struct sampler *sampler, pid_t pid, const json_t *reply)
{
    struct subject *subject = find_subject(sampler, pid);
    if (!subject)
        return;
    subject->state_due = subject->census_due = 0;
    if (json_object_get(reply, "instrumentation"))
        take_state(sampler, subject, reply);
    else
        entries_clear(&subject->entries);
}

static void free_subjects(subjects *list)
{
    vec_each(subject, list) {
        let_go(subject);
        target_free(&subject->target);
    }
    vec_free(list);
}

void sampler_reset(struct sampler *sampler)
{
    rows_free(&sampler->tally);
    free_subjects(&sampler->departed);
    vec_each(subject, &sampler->present)
        subject->ticks = subject->blocked = 0;
    sampler->rounds = 0;
    sampler->began = sampler->sampled_until = clock_now();
}

void sampler_free(struct sampler *sampler)
{
    sampler_reset(sampler);
    free_subjects(&sampler->present);
    locator_free(&sampler->locator);
    selection_free(&sampler->selection);
}
