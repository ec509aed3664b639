/* The solver inside a C program. */
#include <stdio.h>
#include <string.h>

#include "deadeye/c.h"

int main(void) {
  const char* shell = "{\"projectile\": {\"speed\": 30}}";
  const deadeye_intercept_query query = {
      .size = sizeof query, .target_position = {40, 0, 10}, .target_velocity = {0, 0, 5}};
  deadeye_intercept_result result = {.size = sizeof result};

  deadeye_context* context = deadeye_open();
  deadeye_weapon* weapon = NULL;
  int code = deadeye_weapon_open(context, shell, strlen(shell), &weapon);
  if (code == DEADEYE_OK) code = deadeye_intercept(context, weapon, &query, &result);
  if (code != DEADEYE_OK) {
    fprintf(stderr, "%s\n", deadeye_error(context));
  } else if (result.outcome == DEADEYE_OUTCOME_HIT) {
    const deadeye_vec3 v = result.soonest.launch_velocity;
    printf("launch %.4f %.4f %.4f\n", v.x, v.y, v.z);
  }
  deadeye_weapon_close(weapon);
  deadeye_close(context);
  return code;
}
