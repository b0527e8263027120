import "./ensure-addon.ts";
import { testConformance } from "../parallel/conformance.ts";

testConformance("native");
