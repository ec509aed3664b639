// The tank and its hill.
import { BoxGeometry, CylinderGeometry, Group, MathUtils, Vector3 } from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import { BARREL_LENGTH, PIVOT_HEIGHT, type Settings } from "../../model/settings";
import { colorOf } from "../../stage/palette";
import { DARK_STEEL, part, STEEL, tube } from "../../stage/props";
import { hillCorners, hullPose } from "./hill";

export class TankOnHill extends Group {
  private readonly hill = part(new BoxGeometry(), "#3d4f78");
  private readonly hull = new Group();
  private readonly turret = new Group();
  private readonly barrel = new Group();

  constructor() {
    super();
    const track = (x: number): Group =>
      new Group().add(
        part(new BoxGeometry(0.8, 1, 4.4).translate(x, 0.5, 0), DARK_STEEL),
        ...[-2.2, 2.2].map((z) =>
          part(
            new CylinderGeometry(0.5, 0.5, 0.8, 16).rotateZ(Math.PI / 2).translate(x, 0.5, z),
            DARK_STEEL,
          ),
        ),
      );
    this.barrel.add(
      part(tube(0.18, 0, BARREL_LENGTH - 0.1), STEEL),
      part(tube(0.26, BARREL_LENGTH - 0.45, BARREL_LENGTH), colorOf("hit"), 0.4),
    );
    this.turret.position.y = PIVOT_HEIGHT;
    this.turret.add(part(new CylinderGeometry(0.95, 1.25, 0.95, 8), STEEL), this.barrel);
    this.hull.add(
      track(-1.4),
      track(1.4),
      part(new BoxGeometry(2.9, 0.9, 4.8).translate(0, 1.1, 0), STEEL),
      this.turret,
    );
    this.hill.receiveShadow = true;
    this.add(this.hill, this.hull);
  }

  arrange(settings: Settings): void {
    const { position, orientation } = hullPose(settings);
    this.hull.position.copy(position);
    this.hull.quaternion.copy(orientation);
    if (this.hill.userData.slope === settings.slope) return;
    this.hill.userData.slope = settings.slope;
    this.hill.geometry.dispose();
    this.hill.geometry = new ConvexGeometry(
      hillCorners(settings).map((corner) => new Vector3().copy(corner)),
    );
  }

  /** In the hull's own frame. */
  dial(yawDegrees: number, pitchDegrees: number): void {
    this.turret.rotation.y = MathUtils.degToRad(yawDegrees);
    this.barrel.rotation.x = -MathUtils.degToRad(pitchDegrees);
  }
}
