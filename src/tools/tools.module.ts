import { Module } from '@nestjs/common';
import { WorkspaceModule } from './workspace/index.js';

@Module({ imports: [WorkspaceModule] })
export class ToolsModule {}
