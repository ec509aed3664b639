/* The C library behind the line protocol of tests/packages/drivers.py. It is also the check that
 * the header is C99. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "deadeye/c.h"

static void PrintShot(const double* velocity, double time, const char* end) {
  printf("[%.17g,%.17g,%.17g,%.17g]%s", velocity[0], velocity[1], velocity[2], time, end);
}

static int Flat(deadeye_context* context, const char* json, char* numbers) {
  deadeye_intercept_query query = {.size = sizeof query};
  deadeye_intercept_result result = {.size = sizeof result};
  deadeye_vec3* given[] = {&query.shooter_position, &query.target_position, &query.target_velocity};
  for (int i = 0; i < 3; ++i) {
    given[i]->x = strtod(numbers, &numbers);
    given[i]->y = strtod(numbers, &numbers);
    given[i]->z = strtod(numbers, &numbers);
  }
  double velocity[3];
  double time = 0;
  const deadeye_volley_query rows = {.size = sizeof rows,
                                     .count = 1,
                                     .arc = DEADEYE_ARC_LATEST,
                                     .shooter_positions = &given[0]->x,
                                     .target_positions = &given[1]->x,
                                     .target_velocities = &given[2]->x};
  const deadeye_volley_result columns = {
      .size = sizeof columns, .launch_velocities = velocity, .flight_times = &time};
  deadeye_weapon* weapon = NULL;
  int code = deadeye_weapon_open(context, json, strlen(json), &weapon);
  if (code == DEADEYE_OK) code = deadeye_intercept(context, weapon, &query, &result);
  if (code == DEADEYE_OK) code = deadeye_volley(context, weapon, &rows, &columns);
  deadeye_weapon_close(weapon);
  if (code != DEADEYE_OK) return code;
  printf("[");
  PrintShot(&result.soonest.launch_velocity.x, result.soonest.flight_time, ",");
  PrintShot(&result.latest.launch_velocity.x, result.latest.flight_time, ",");
  PrintShot(velocity, time, "]\n");
  return DEADEYE_OK;
}

int main(void) {
  static char line[1 << 24];
  deadeye_context* context = deadeye_open();
  while (fgets(line, sizeof line, stdin) != NULL) {
    const char* rpc = strtok(line, "\t");
    const char* json = strtok(NULL, "\t");
    if (strcmp(rpc, "Flat") == 0) {
      const int code = Flat(context, json, strtok(NULL, "\t"));
      if (code != DEADEYE_OK) printf("{\"code\":%d}\n", code);
    } else {
      const char* reply = NULL;
      size_t size = 0;
      deadeye_call_json(context, rpc, json, strlen(json), &reply, &size);
      puts(reply);
    }
    fflush(stdout);
  }
  deadeye_close(context);
  return 0;
}
