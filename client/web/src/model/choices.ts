// What each picker offers: the value, and its name on the page.

export const CHOICES = {
  scene: {
    turret: "A turret and a wall",
    tank: "A tank on a slope",
    grenade: "A grenade round a corner",
    opponent: "A strafing opponent",
  },
  mode: {
    speed: "Fixed speed",
    speed_range: "Soonest, up to the speed",
    least_speed: "Least speed",
    apex_height: "Fixed arc height",
    lateral: "Ground speed and arc height",
    flight_time: "Fixed flight time",
    pitch_degrees: "Fixed pitch",
  },
  method: {
    METHOD_EXACT: "Exact",
    METHOD_STATIC_ITERATION: "Static iteration",
    METHOD_COSINES_GROUND: "Cosines, on the ground",
    METHOD_COSINES_3D: "Cosines, in 3D",
    METHOD_COSINES_GRAVITY: "Cosines, with gravity",
    METHOD_COSINES_ITERATED: "Cosines, iterated",
    METHOD_SIMULATION: "Simulation",
  },
  arc: { soonest: "Soonest arc", latest: "Latest arc" },
  // Left out: a custom rule needs its coefficients, and Minecraft counts in ticks, not seconds.
  engine: {
    ENGINE_UNSPECIFIED: "Continuous physics",
    ENGINE_AVIAN: "Avian",
    ENGINE_BOX2D_2: "Box2D 2.4",
    ENGINE_BOX2D_3: "Box2D 3",
    ENGINE_BULLET: "Bullet",
    ENGINE_CANNON_ES: "cannon-es",
    ENGINE_CHIPMUNK: "Chipmunk2D",
    ENGINE_GODOT_3_3D: "Godot 3",
    ENGINE_GODOT_3_2D: "Godot 3, 2D",
    ENGINE_GODOT_4_3D: "Godot 4",
    ENGINE_GODOT_4_2D: "Godot 4, 2D",
    ENGINE_GODOT_4_JOLT: "Godot 4 on Jolt",
    ENGINE_HAVOK_BABYLON: "Havok (Babylon.js)",
    ENGINE_JOLT: "Jolt",
    ENGINE_ODE: "ODE",
    ENGINE_PHYSX: "PhysX",
    ENGINE_QUAKE_3: "Quake 3",
    ENGINE_RAPIER: "Rapier",
    ENGINE_SOURCE: "Source",
    ENGINE_UNITY_3D: "Unity",
    ENGINE_UNITY_2D: "Unity, 2D",
    ENGINE_UNITY_DOTS: "Unity DOTS",
    ENGINE_UNREAL_CHAOS: "Unreal Chaos",
    ENGINE_UNREAL_PROJECTILE: "Unreal projectile",
    ENGINE_SEMI_IMPLICIT_EULER: "Semi-implicit Euler",
    ENGINE_EXPLICIT_EULER: "Explicit Euler",
    ENGINE_VELOCITY_VERLET: "Velocity Verlet",
  },
  motion: {
    still: "Standing still",
    straight: "Running straight",
    turning: "Turning",
    speeding_up: "Speeding up",
  },
  arrival: {
    ARRIVAL_AT_FUSE: "Bursts there",
    ARRIVAL_AT_REST: "Comes to rest there",
    ARRIVAL_TOUCH: "Passes there",
  },
  up: { y: "Y", z: "Z" },
} as const;

export type ChoiceKey = keyof typeof CHOICES;
export type Choices = { [Key in ChoiceKey]: keyof (typeof CHOICES)[Key] };
