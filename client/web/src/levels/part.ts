/** One named mesh of a level, as a request's `mesh` takes it. */
export interface Part {
  name: string;
  vertices: number[];
  indices: number[];
}
