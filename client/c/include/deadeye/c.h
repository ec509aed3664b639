/* Deadeye inside a game, from C99 or any language that can call C.
 *
 * A function that returns an int returns a gRPC status code: 0 for success, 3 for bad input, and so
 * on. None throws, aborts or prints.
 *
 * Threads: a context serves one thread at a time, so open one for each. Levels and weapons may be
 * used from any number of contexts and threads at once. */
#ifndef DEADEYE_C_H_
#define DEADEYE_C_H_

#include <stddef.h>
#include <stdint.h>

#ifndef DEADEYE_API
#define DEADEYE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using): this is C. */

/* The codes that calls return. */
enum {
  DEADEYE_OK = 0,
  DEADEYE_INVALID_ARGUMENT = 3,
  DEADEYE_DEADLINE_EXCEEDED = 4,
  DEADEYE_NOT_FOUND = 5,          /* A level that was never put, or was dropped for room. */
  DEADEYE_RESOURCE_EXHAUSTED = 8, /* Past a limit, or out of memory. */
  DEADEYE_UNIMPLEMENTED = 12,     /* No such call. */
  DEADEYE_INTERNAL = 13,
  DEADEYE_UNAVAILABLE = 14 /* Other threads' uploads hold the room for levels: try again. */
};

typedef struct deadeye_context deadeye_context;

/* Null if there is no memory. Every context of a process sees the same levels, which last until
 * the last context closes. */
DEADEYE_API deadeye_context* deadeye_open(void);
/* Null is allowed. */
DEADEYE_API void deadeye_close(deadeye_context* context);

/* The time for each later call, after which it fails as DEADEYE_DEADLINE_EXCEEDED; 0 for no limit,
 * as at the start. A call that ends within some microseconds, and PutLevel, are never stopped. */
DEADEYE_API int deadeye_set_timeout(deadeye_context* context, double seconds);

/* Why the context's last call failed, or "". It lasts until that context's next call. */
DEADEYE_API const char* deadeye_error(const deadeye_context* context);

/* ---- Every call of the service ---- */

/* Any unary call or PutLevel, by its bare name, such as "ComputeRange", with the JSON that the
 * server takes over HTTP. A failure's reply is {"code": 3, "message": "..."}. The reply is followed
 * by a zero byte, and lasts until that context's next call. */
DEADEYE_API int deadeye_call_json(deadeye_context* context, const char* rpc, const char* request,
                                  size_t size, const char** reply, size_t* reply_size);

/* The same with binary Protocol Buffers. A failure's reply is a deadeye.v1.Error. */
DEADEYE_API int deadeye_call_binary(deadeye_context* context, const char* rpc, const char* request,
                                    size_t size, const char** reply, size_t* reply_size);

/* ---- A frame's hot loop ----
 *
 * Start each struct as zeros, and set its `size` to its sizeof. Later versions add fields only at
 * the end, where zero means unset, so a program and a library of different ages work together. */

/* What stays the same from shot to shot. It never changes, and it keeps its level in memory. */
typedef struct deadeye_weapon deadeye_weapon;

/* From JSON with the `world`, `projectile` and `shooter` of any request, such as
 * {"projectile": {"speed": 30}}. The shooter's position and velocity come with each shot instead.
 */
DEADEYE_API int deadeye_weapon_open(deadeye_context* context, const char* json, size_t size,
                                    deadeye_weapon** weapon);
/* The fields that were valid but have no effect, one a line, or "". */
DEADEYE_API const char* deadeye_weapon_warnings(const deadeye_weapon* weapon);
/* Null is allowed. */
DEADEYE_API void deadeye_weapon_close(deadeye_weapon* weapon);

/* As deadeye.v1.Outcome. */
enum {
  DEADEYE_OUTCOME_HIT = 1,
  DEADEYE_OUTCOME_OUT_OF_REACH = 2,
  DEADEYE_OUTCOME_OUT_OF_LIMITS = 3,
  DEADEYE_OUTCOME_BLOCKED = 4,
  DEADEYE_OUTCOME_NOT_CONVERGED = 5,
  DEADEYE_OUTCOME_POINT_BLANK = 6,
  DEADEYE_OUTCOME_INVALID = 7
};

/* As deadeye.v1.Arc. 0 is the soonest too. */
enum { DEADEYE_ARC_SOONEST = 1, DEADEYE_ARC_LATEST = 2, DEADEYE_ARC_SOONEST_CLEAR = 3 };

typedef struct deadeye_vec3 {
  double x, y, z;
} deadeye_vec3;

typedef struct deadeye_intercept_query {
  size_t size;
  deadeye_vec3 shooter_position;
  deadeye_vec3 shooter_velocity;
  deadeye_vec3 target_position;
  deadeye_vec3 target_velocity;
  deadeye_vec3 target_acceleration;
  deadeye_vec3 shooter_facing; /* Zero: the weapon's. */
  deadeye_vec3 shooter_aim;    /* Where its turret points now. Zero: the weapon's. */
} deadeye_intercept_query;

/* As deadeye.v1.Solution. */
typedef struct deadeye_shot {
  deadeye_vec3 launch_position;
  deadeye_vec3 launch_velocity; /* Assign it to the body as it is. */
  deadeye_vec3 aim_direction;
  deadeye_vec3 impact_position;
  deadeye_vec3 gravity; /* What the projectile must fly under. */
  double yaw_degrees;
  double pitch_degrees;
  double launch_time; /* From now. */
  double flight_time; /* From launch. */
} deadeye_shot;

typedef struct deadeye_intercept_result {
  size_t size;
  int32_t outcome;
  int32_t shot_count;   /* How many usable shots there are. With none, the next two are zeros. */
  deadeye_shot soonest; /* The low arc. */
  deadeye_shot latest;  /* The high arc, or the same shot if there is only one. */
} deadeye_intercept_result;

/* As ComputeIntercept. */
DEADEYE_API int deadeye_intercept(deadeye_context* context, const deadeye_weapon* weapon,
                                  const deadeye_intercept_query* query,
                                  deadeye_intercept_result* result);

/* Columns of `count` rows, with vectors as x, y, z. All but `target_positions` may be null. */
typedef struct deadeye_volley_query {
  size_t size;
  size_t count;
  size_t shooter_count;               /* The rows of `shooter_positions`: 1, or `count` (also 0). */
  size_t arc;                         /* A DEADEYE_ARC_ value. */
  const double* target_positions;     /* 3n. */
  const double* target_velocities;    /* 3n. */
  const double* target_accelerations; /* 3n. */
  const double* shooter_positions;    /* 3n, or 3. */
  const double* shooter_velocities;   /* 3n. */
  const double* shooter_facings;      /* 3n. */
  const double* shooter_aims;         /* 3n. */
  const double* speeds;               /* n, in place of the weapon's. */
  const double* launch_delays;        /* n, in place of the weapon's. */
} deadeye_volley_query;

/* The caller's arrays. Any may be null. A row with no shot gets zeros. */
typedef struct deadeye_volley_result {
  size_t size;
  uint8_t* outcomes;         /* n. */
  double* launch_velocities; /* 3n. */
  double* flight_times;      /* n. */
  double* launch_positions;  /* 3n. */
  double* launch_times;      /* n. */
  double* aim_directions;    /* 3n. */
  double* impact_positions;  /* 3n. */
  double* gravities;         /* 3n; only for a weapon whose gravity is solved for. */
} deadeye_volley_result;

/* As ComputeVolley, with no limit on the rows. A bad row is DEADEYE_OUTCOME_INVALID and does not
 * fail the call; deadeye_error then says what is wrong with the first. */
DEADEYE_API int deadeye_volley(deadeye_context* context, const deadeye_weapon* weapon,
                               const deadeye_volley_query* query,
                               const deadeye_volley_result* result);

/* NOLINTEND(modernize-use-using) */

#ifdef __cplusplus
}
#endif

#endif
