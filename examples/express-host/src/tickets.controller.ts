import { Body, Controller, Get, Post } from '@nestjs/common';
import { Length } from 'class-validator';
import { Calls } from 'purser';
import { DataSource } from 'typeorm';
import { Ticket } from './ticket.entity.js';

class NewTicket {
  @Length(1, 1000)
  text!: string;
}

@Controller('tickets')
export class TicketsController {
  constructor(
    private readonly dataSource: DataSource,
    private readonly calls: Calls,
  ) {}

  @Get()
  list() {
    return this.dataSource.manager.find(Ticket);
  }

  /** Saves the ticket, and puts it where agents can find it. */
  @Post()
  async open(@Body() { text }: NewTicket) {
    const { id } = await this.dataSource.manager.save(Ticket, { text });
    const caller = { name: 'tickets', profile: 'help-desk' };
    return { id, record: await this.calls.run(caller, 'e_write.ingest', { content: text }) };
  }
}
