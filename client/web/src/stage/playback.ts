// An answer in motion: the shots fly along the server's points while the props move.
import { Group } from "three";
import { endTime, positionAt } from "../model/flight";
import { ball } from "./marks";
import { colorOf } from "./palette";
import type { Picture } from "./scenery";

const BURST_SECONDS = 0.5;

export class Playback extends Group {
  readonly duration: number;
  private readonly shells;

  constructor(private readonly picture: Picture) {
    super();
    this.shells = picture.shells.map(({ kind, flight, radius, delay = 0 }) => {
      const shell = ball(this.position, "#ffffff", radius);
      const halo = ball(this.position, colorOf(kind), 1.8 * radius, 0.35);
      this.add(shell, halo);
      return { flight, delay, shell, halo };
    });
    const impacts = this.shells.map(({ flight, delay }) => delay + endTime(flight));
    this.duration = Math.max(0, ...impacts) + BURST_SECONDS;
    this.visible = false;
  }

  seek(time: number): void {
    this.picture.pose?.(time);
    for (const { flight, delay, shell, halo } of this.shells) {
      const flown = time - delay;
      const burst = Math.max(0, flown - endTime(flight)) / BURST_SECONDS;
      shell.position.copy(positionAt(flight, flown));
      shell.visible = flown >= 0 && burst === 0;
      halo.position.copy(shell.position);
      halo.scale.setScalar(burst ? 3 * Math.sin(Math.PI * Math.sqrt(Math.min(burst, 1))) : 1);
      halo.visible = flown >= 0 && burst < 1;
    }
  }
}
