import fs from 'fs';
let l=process.cpuUsage(); const t=n=>{const c=process.cpuUsage(l);l=process.cpuUsage();console.log(n,Math.round(c.user/1000),'+',Math.round(c.system/1000))};
const {startTestServer}=await import('/tmp/wt/ci/dist/testing/index.js');t('dist');
const {createTestStorage}=await import('/tmp/wt/ci/dist/testing/test-storage.js');
const {EmbeddedDatabase}=await import('/tmp/wt/ci/dist/database/index.js');
const {resolveSettings,Log}=await import('/tmp/wt/ci/dist/config/index.js');
globalThis.keep=new WebAssembly.Module(fs.readFileSync('node_modules/@electric-sql/pglite/dist/pglite.wasm'));t('compile');
for(let i=0;i<3;i++){const st=await createTestStorage();t('copy');const se=resolveSettings({data_dir:st.dataDir});const d=new EmbeddedDatabase(se,new Log(se));await d.start();t(' db');await d.close();t(' dbclose');
let s=await startTestServer({data_dir:st.dataDir});t(' start');await s.close();t(' close');
if(i==2){s=await startTestServer({data_dir:st.dataDir});t(' restart');await s.close();t(' close');} await st.remove();t(' rm')}
