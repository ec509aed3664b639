// The parts of proto/deadeye/v1 that the page reads, as the server prints them.

export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

export interface Solution {
  launch_position: Vec3;
  launch_velocity: Vec3;
  aim_direction: Vec3;
  yaw_degrees: number;
  pitch_degrees: number;
  flight_time: number;
  impact_position: Vec3;
  apex_height: number;
  gravity: Vec3;
  launch_speed: number;
  launch_time: number;
  mount_yaw_degrees?: number;
  mount_pitch_degrees?: number;
}

export interface Contact {
  obstacle_name: string;
  time: number;
  position: Vec3;
}

export interface RejectedShot {
  solution: Solution;
  reason: string;
  contact?: Contact;
}

export interface HoldReason {
  reason: string;
  value: number;
  threshold: number;
  obstacle_name: string;
}

export interface Advice {
  verdict: string;
  reasons: HoldReason[];
  wait_time?: number;
}

export interface Physics {
  engine: string;
  linear_damping: number;
  time_step: number;
}

export interface InterceptResponse {
  outcome: string;
  solutions: Solution[];
  nearest?: Solution;
  required_speed?: number;
  rejected_shots: RejectedShot[];
  scattered_shots: { solution?: Solution }[];
  physics: Physics;
  warnings: string[];
  advice?: Advice;
}

export interface Throw {
  solution: Solution;
  contacts: Contact[];
  distance: number;
  success_share: number;
}

export interface ThrowResponse {
  outcome: string;
  throws: Throw[];
  nearest?: Throw;
  warnings: string[];
}

export interface BestShotResponse {
  outcome: string;
  solution?: Solution;
  hit_chance: number;
  expected_damage: number;
  enemies: { likely_positions: Vec3[] }[];
  warnings: string[];
}

export interface RangeResponse {
  outcome: string;
  range: number;
  pitch_degrees: number;
  danger_zone: { farthest_point: Vec3 }[];
}

export interface TrajectoryPoint {
  time: number;
  position: Vec3;
}

export interface TrajectoryResponse {
  points: TrajectoryPoint[];
  contacts: Contact[];
}

export interface ServerInfo {
  version: string;
  engines: Physics[];
}

export interface Status {
  code: number | string;
  message: string;
}

export interface Answer {
  intercept?: InterceptResponse;
  range?: RangeResponse;
  trajectory?: TrajectoryResponse;
  error?: Status;
}

export interface Responses {
  ComputeIntercept: InterceptResponse;
  ComputeThrow: ThrowResponse;
  ComputeBestShot: BestShotResponse;
  PutLevel: { level_id: string };
  ComputeBatch: { answers: Answer[] };
  GetServerInfo: ServerInfo;
}
