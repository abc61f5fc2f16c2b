"""The room for BIM: IFC4 in the plan frame, with a space, walls, slabs, openings, doors and windows."""

import hashlib
import itertools
import uuid
from typing import Any

import numpy as np
import shapely

from roomshape.errors import RoomshapeError
from roomshape.export.quantities import quantities
from roomshape.export.subject import Subject, plain_text
from roomshape.export.walls import THICKNESS_M, Cut, WallRun, footprints, without_slivers
from roomshape.geometry import polygons
from roomshape.geometry.sphere import Floats

try:
    import ifcopenshell
    import ifcopenshell.guid
except ModuleNotFoundError as error:
    raise RoomshapeError('IFC export needs the bim extra: pip install "roomshape[bim]"') from error

SLAB_M = 0.15
FILLING_M = 0.04
MAX_LABEL = 255


def encode(subject: Subject) -> bytes:
    model = _Model(subject)
    layout, height_m = subject.layout, subject.wall_height_m
    floor = shapely.Polygon(layout.corners_m)
    space = _space(model, subject, floor)

    elements, bounding = [], []
    shapes = footprints(layout, subject.walls)
    for run in subject.walls:
        if run.solid and not shapes[run.index].is_empty:
            wall = model.product(
                "IfcWall", f"Wall {run.number}", shapes[run.index], 0, height_m, PredefinedType="STANDARD"
            )
            fillings = [filling for cut in run.cuts if (filling := _cut(model, wall, run, cut, height_m))]
            elements += [wall, *fillings]
            bounding.append(wall)
    slab = without_slivers(shapely.union_all([floor.buffer(2e-5, join_style="mitre"), *shapes.values()]))
    slabs = [model.product("IfcSlab", "Floor", slab, -SLAB_M, 0, PredefinedType="FLOOR")]
    if subject.room.ceiling_height_m is not None:
        slabs.append(
            model.product("IfcSlab", "Ceiling", slab, height_m, height_m + SLAB_M, PredefinedType="FLOOR")
        )
    for element in bounding + slabs:
        model.rooted(
            "IfcRelSpaceBoundary",
            RelatingSpace=space,
            RelatedBuildingElement=element,
            PhysicalOrVirtualBoundary="PHYSICAL",
            InternalOrExternalBoundary="NOTDEFINED",
        )
    model.rooted(
        "IfcRelContainedInSpatialStructure", RelatedElements=elements + slabs, RelatingStructure=model.storey
    )
    return str(model.file.to_string()).encode()


class _Model:
    """A project with one storey. Ids follow from the room, so that a rerun gives the same file."""

    def __init__(self, subject: Subject) -> None:
        self.file: Any = ifcopenshell.file(schema="IFC4")
        self.new: Any = self.file.create_entity
        identity = f"{subject.title} {subject.layout.corners_m} {subject.wall_height_m}"
        self._seed = uuid.UUID(bytes=hashlib.sha256(identity.encode()).digest()[:16])
        self._count = itertools.count()
        header = self.file.header
        header.file_description.description = ("ViewDefinition [DesignTransferView_V1.0]",)
        header.file_name.time_stamp = "2000-01-01T00:00:00"
        header.file_name.originating_system = "roomshape"

        self._up = self.new("IfcDirection", (0.0, 0.0, 1.0))
        self._origin = self._axes(0)
        context = self.new("IfcGeometricRepresentationContext", None, "Model", 3, 1e-5, self._origin)
        self._body = self.new(
            "IfcGeometricRepresentationSubContext",
            ContextIdentifier="Body",
            ContextType="Model",
            ParentContext=context,
            TargetView="MODEL_VIEW",
        )
        names = {"LENGTH": "METRE", "AREA": "SQUARE_METRE", "VOLUME": "CUBIC_METRE", "PLANEANGLE": "RADIAN"}
        units = [self.new("IfcSIUnit", UnitType=f"{kind}UNIT", Name=name) for kind, name in names.items()]
        parent = self.rooted(
            "IfcProject",
            Name=subject.title[:MAX_LABEL],
            RepresentationContexts=[context],
            UnitsInContext=self.new("IfcUnitAssignment", units),
        )
        self._placement = None
        for kind, name in (("IfcSite", "Site"), ("IfcBuilding", "Building"), ("IfcBuildingStorey", "Storey")):
            self._placement = self.new("IfcLocalPlacement", self._placement, self._origin)
            child = self.rooted(kind, Name=name, ObjectPlacement=self._placement, CompositionType="ELEMENT")
            self.rooted("IfcRelAggregates", RelatingObject=parent, RelatedObjects=[child])
            parent = child
        self.storey = parent

    def rooted(self, kind: str, **attributes: Any) -> Any:
        guid = ifcopenshell.guid.compress(uuid.uuid5(self._seed, str(next(self._count))).hex)
        return self.new(kind, GlobalId=guid, **attributes)

    def product(
        self,
        kind: str,
        name: str,
        plan: Any,
        bottom_m: float,
        top_m: float,
        host: Any = None,
        **attributes: Any,
    ) -> Any:
        """A plan shape extruded between two heights."""
        axes, depth_m = self._axes(bottom_m), float(top_m - bottom_m)
        solids = [
            self.new("IfcExtrudedAreaSolid", self._profile(part), axes, self._up, depth_m)
            for part in shapely.get_parts(plan)
        ]
        body = self.new("IfcShapeRepresentation", self._body, "Body", "SweptSolid", solids)
        relative_to = self._placement if host is None else host.ObjectPlacement
        return self.rooted(
            kind,
            Name=name[:MAX_LABEL],
            ObjectPlacement=self.new("IfcLocalPlacement", relative_to, self._origin),
            Representation=self.new("IfcProductDefinitionShape", Representations=[body]),
            **attributes,
        )

    def _axes(self, z_m: float) -> Any:
        return self.new("IfcAxis2Placement3D", self.new("IfcCartesianPoint", (0.0, 0.0, float(z_m))))

    def _profile(self, polygon: shapely.Polygon) -> Any:
        outer, *holes = (
            self._ring(np.array(ring.coords)[:-1]) for ring in (polygon.exterior, *polygon.interiors)
        )
        if holes:
            return self.new("IfcArbitraryProfileDefWithVoids", "AREA", None, outer, holes)
        return self.new("IfcArbitraryClosedProfileDef", "AREA", None, outer)

    def _ring(self, corners_m: Floats) -> Any:
        distinct_m = polygons.counter_clockwise(corners_m[polygons.edge_lengths(corners_m) > 1e-5])
        points = [self.new("IfcCartesianPoint", xy) for xy in distinct_m.round(6).tolist()]
        return self.new("IfcPolyline", [*points, points[0]])


def _space(model: _Model, subject: Subject, floor: shapely.Polygon) -> Any:
    room, complete = subject.room, subject.layout.complete
    note = subject.scale_note + " Only part of the room is in view." * (not complete)
    note += " No ceiling is in view: the height is nominal." * (room.ceiling_height_m is None)
    space = model.product(
        "IfcSpace",
        subject.title,
        floor,
        0,
        subject.wall_height_m,
        Description=note,
        CompositionType="ELEMENT" if complete else "PARTIAL",
        PredefinedType="INTERNAL",
    )
    model.rooted("IfcRelAggregates", RelatingObject=model.storey, RelatedObjects=[space])

    facts = {
        "Layout": model.new("IfcText", plain_text(subject.layout_name)),
        "Scale": model.new("IfcText", subject.scale_note),
        "Complete": model.new("IfcBoolean", complete),
        "Confidence": model.new("IfcReal", room.confidence),
    }
    properties = [model.new("IfcPropertySingleValue", name, None, value) for name, value in facts.items()]
    sets = [model.rooted("IfcPropertySet", Name="Roomshape", HasProperties=properties)]
    amounts = quantities(subject)
    measures = [
        model.new(f"IfcQuantity{kind}", name, None, None, round(value, 4))
        for kind, name, value in (
            ("Length", "Height", amounts.ceiling_height_m),
            ("Length", "GrossPerimeter", amounts.perimeter_m),
            ("Area", "NetFloorArea", amounts.floor_area_m2),
            ("Area", "GrossWallArea", amounts.gross_wall_area_m2),
            ("Area", "NetWallArea", amounts.net_wall_area_m2),
            ("Volume", "NetVolume", amounts.volume_m3),
        )
        if value is not None
    ]
    if measures:
        sets.append(model.rooted("IfcElementQuantity", Name="Qto_SpaceBaseQuantities", Quantities=measures))
    for each in sets:
        model.rooted("IfcRelDefinesByProperties", RelatedObjects=[space], RelatingPropertyDefinition=each)
    return space


def _cut(model: _Model, wall: Any, run: WallRun, cut: Cut, height_m: float) -> Any:
    """Void the wall. Returns the door or window that fills the void, if any."""
    top_m = min(cut.top_m, height_m)
    if top_m - cut.bottom_m < 1e-3:
        return None

    def box(kind: str, inner_m: float, outer_m: float, host: Any, **attributes: Any) -> Any:
        plan = shapely.Polygon(run.strip(cut.from_m, cut.to_m, inner_m, outer_m))
        return model.product(kind, cut.tag, plan, cut.bottom_m, top_m, host, **attributes)

    void = box("IfcOpeningElement", -0.01, THICKNESS_M + 0.01, wall, PredefinedType="OPENING")
    model.rooted("IfcRelVoidsElement", RelatingBuildingElement=wall, RelatedOpeningElement=void)
    if cut.kind == "opening":
        return None
    filling = box(
        f"Ifc{cut.kind.capitalize()}",
        (THICKNESS_M - FILLING_M) / 2,
        (THICKNESS_M + FILLING_M) / 2,
        void,
        OverallWidth=round(cut.width_m, 4),
        OverallHeight=round(float(top_m - cut.bottom_m), 4),
        PredefinedType=cut.kind.upper(),
    )
    model.rooted("IfcRelFillsElement", RelatingOpeningElement=void, RelatedBuildingElement=filling)
    return filling
