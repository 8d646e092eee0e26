// The portable probe is for macOS, so its tests start their programs in the way of that system.
import './macos-spawn.cjs';
import { system } from '../../packages/core/src/os/system.js';

system.reportsFailedExec = false;
