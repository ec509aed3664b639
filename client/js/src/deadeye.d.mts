/** The C library, as Emscripten builds it. Pointers are offsets into `HEAPU8`. */
export interface Module {
  HEAPU8: Uint8Array;
  _malloc(size: number): number;
  _free(pointer: number): void;
  _deadeye_open(): number;
  _deadeye_error(context: number): number;
  _deadeye_set_timeout(context: number, seconds: number): number;
  _deadeye_call_json(
    context: number,
    rpc: number,
    request: number,
    size: number,
    reply: number,
    replySize: number,
  ): number;
  _deadeye_weapon_open(context: number, json: number, size: number, weapon: number): number;
  _deadeye_weapon_warnings(weapon: number): number;
  _deadeye_weapon_close(weapon: number): void;
  _deadeye_intercept(context: number, weapon: number, query: number, result: number): number;
  _deadeye_volley(context: number, weapon: number, query: number, result: number): number;
}

export default function instantiate(): Promise<Module>;
